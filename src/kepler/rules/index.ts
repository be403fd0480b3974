import { blockedDownload } from './downloads';
import { estimatorConfiguration, estimatorProbe, estimatorStartOrder, missingEstimator, unsharedSocket } from './estimator';
import { invalidFlag, podsUnresolved, unknownFlag } from './flags';
import { fragileMount, hostDirectories } from './host';
import { brokenCommand, mismatchedEstimator, unpinnedImage, wrongArchitecture } from './images';
import { overriddenSetting, unreadKey } from './keys';
import { missingNodePower } from './levels';
import { modelConfigEntry, modelConfigSyntax, modelFilters, processModel } from './model-config';
import { modelServerAddress, modelServerClients, onlineTrainer, rivalPipelines, serviceLinks } from './model-server';
import { overriddenPin, unusableModel, unusableTrainer } from './models';
import { fakeMeter, invalidConfig, unknownConfigKey } from './monitor-config';
import { wrongNodeName } from './node-name';
import { contestedHostPort, failingProbe, wrongPort } from './ports';
import { noPowerSource } from './power-source';
import { missingPermissions, missingPrivileges } from './privileges';
import { invalidRedfish } from './redfish';
import { monitorMissesKepler } from './scraping';
import { misplacedConfiguration, missingFile, modelStorage, unwritableDirectory } from './storage';
import { invalidValue } from './values';
import { Rule } from '../../checks/engine/rule';
import { settingIgnored } from '../ignored-settings';

export const keplerRules: readonly Rule[] = [
  ...[unpinnedImage, wrongArchitecture, brokenCommand, unknownFlag, invalidFlag, podsUnresolved, wrongNodeName],
  ...[unreadKey, overriddenSetting, invalidValue, misplacedConfiguration, settingIgnored],
  ...[unknownConfigKey, invalidConfig, invalidRedfish, noPowerSource, fakeMeter],
  ...[modelConfigSyntax, modelConfigEntry, modelFilters, processModel, unusableModel, unusableTrainer, overriddenPin, blockedDownload],
  ...[missingEstimator, mismatchedEstimator, estimatorConfiguration, unsharedSocket, estimatorStartOrder, estimatorProbe],
  ...[modelServerClients, modelServerAddress, serviceLinks, rivalPipelines, modelStorage, onlineTrainer],
  ...[hostDirectories, fragileMount, unwritableDirectory, missingFile],
  ...[missingPrivileges, missingPermissions],
  ...[wrongPort, failingProbe, contestedHostPort, monitorMissesKepler, missingNodePower],
];
