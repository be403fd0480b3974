import { allocatorPermissions, collectorPullSecretsUnused, missingPermissions, missingToken } from './access';
import { fieldForMode, ingressHostname, probeSettings, targetAllocator } from './admission';
import { allocatorLosesTargets, allocatorNamespaces, allocatorSelectsNothing, allocatorUnused } from './allocator';
import { autoscalerConflict, autoscalerInvalid, autoscalerPinned, autoscalerReplicas } from './autoscaler';
import { balancerBypassed, routingKey } from './balancing';
import { componentRemoved, componentTooNew, componentUnknown, imageUnpinned } from './components';
import { configMissing, configOutline, configUnreadable, nullBody } from './config';
import { connectorCycle, connectorIdClash, connectorOneSided, connectorRoute, connectorSignals } from './connectors';
import { exporterLoop, exporterMismatch, exporterUrl, headerLineBreak } from './delivery';
import { expansionInvalid, notExpanded, variableUnset } from './expansion';
import { extensionReference, healthCheckDisabled } from './extensions';
import { fileAccess, fileMissing } from './files';
import { injectionMisplaced, injectionSkipped, injectionSource } from './injection';
import { instrumentationEndpoint, instrumentationSampler } from './instrumentation';
import { debugEndpointExposed, literalCredential } from './leaks';
import { goMemoryLimit, limiterAboveLimit, limiterOrder, limiterSettings, limiterUnused } from './memory';
import { collectorName, nameCollision, operatorLabels } from './names';
import { nodeReceiverMode, nodeReceiverMount, seriesCollide } from './node';
import { duplicateProcessor, invalidId, pipelineIncomplete, pipelineSignal, undefinedComponent, unsupportedSignal } from './pipelines';
import { declaredPort, listenAddress, portCollision, portName, portNotExposed, udpBlocked } from './ports';
import { loopbackListener, probeTarget, servicePort } from './reachability';
import { duplicateCollection, resolverNotHeadless, splitState, stickyConnection } from './replicas';
import { scalerContainer, scalerMode, scalerOnWorkload, scalerRequests, targetNearIdle, targetUnreachable } from './scalers';
import { scalingMetric } from './scaling-metrics';
import { bareDuration, featureGate, ottlInvalid, settingType, settingValue, unknownSetting } from './schema';
import { batchSizes, exporterEndpoint, receiverProtocols, resolverChoice, scrapeJobs, telemetryAddress } from './settings';
import { Rule } from '../../checks/engine/rule';

export const otelRules: readonly Rule[] = [
  configUnreadable, configMissing, configOutline, nullBody,
  pipelineIncomplete, undefinedComponent, duplicateProcessor, invalidId, pipelineSignal, unsupportedSignal,
  connectorIdClash, connectorOneSided, connectorSignals, connectorCycle, connectorRoute,
  extensionReference, healthCheckDisabled,
  componentRemoved, componentTooNew, componentUnknown, imageUnpinned,
  expansionInvalid, notExpanded, variableUnset,
  unknownSetting, settingType, settingValue, featureGate, bareDuration, ottlInvalid,
  exporterLoop, exporterMismatch, exporterUrl, headerLineBreak, routingKey, balancerBypassed, fileMissing, fileAccess,
  receiverProtocols, exporterEndpoint, resolverChoice, scrapeJobs, batchSizes, telemetryAddress,
  limiterSettings, limiterOrder, limiterUnused, limiterAboveLimit, goMemoryLimit,
  portCollision, listenAddress, portName, declaredPort, portNotExposed, udpBlocked,
  loopbackListener, probeTarget, servicePort,
  missingPermissions, missingToken, allocatorPermissions,
  nodeReceiverMode, nodeReceiverMount, seriesCollide,
  literalCredential, debugEndpointExposed,
  fieldForMode, ingressHostname, probeSettings,
  targetAllocator, allocatorSelectsNothing, allocatorNamespaces, allocatorUnused, allocatorLosesTargets,
  injectionMisplaced, injectionSource, injectionSkipped, instrumentationSampler, instrumentationEndpoint,
  collectorName, nameCollision, operatorLabels,
  autoscalerInvalid, autoscalerConflict, autoscalerReplicas, autoscalerPinned,
  scalerOnWorkload, scalerMode, scalerRequests, scalerContainer, targetUnreachable, targetNearIdle,
  scalingMetric,
  duplicateCollection, splitState, resolverNotHeadless, stickyConnection,
  collectorPullSecretsUnused,
];
