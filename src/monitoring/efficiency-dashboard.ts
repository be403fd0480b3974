import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { dashboardJson } from './dashboard/model';
import { PanelSource } from './dashboard/queries';
import { EfficiencyRules } from './efficiency-rules';
import { monitoringRules } from './rules';
import { Identity, ResourceProps } from '../cluster/identity';
import { emit, lazy } from '../cluster/objects';
import { validateProps } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { shortHash } from '../kube/names';
import { checkAtSynthesis } from '../synthesis/validation';

const COMPONENT = 'dashboard';

/** What the sidecar of Grafana's Helm chart looks for, as kube-prometheus-stack sets it up. */
const SIDECAR_LABEL = 'grafana_dashboard';
const FOLDER_ANNOTATION = 'grafana_folder';

/** Settings of `EfficiencyDashboard`. */
export interface EfficiencyDashboardProps extends ResourceProps {
  /**
   * The rules that it reads. Their price and grid intensity add cost and CO2e.
   *
   * @default - rules that are deployed elsewhere; it shows neither
   */
  readonly rules?: EfficiencyRules;

  /**
   * Its title, which Grafana wants unique within a folder.
   *
   * @default 'Energy and reserved capacity'
   * @pattern \S
   * @title title
   * @maxLength 189
   */
  readonly title?: string;

  /**
   * Its folder in Grafana. The sidecar needs `folderAnnotation: grafana_folder` and `provider.foldersFromFilesStructure` for it.
   *
   * @default - the sidecar's or the operator's choice
   * @pattern ^(?!\.\.?$|\s*$)[^\x2f\x00-\x1f\x7f]+$
   * @title name of one folder
   * @maxLength 189
   * @fix write a name of up to 189 characters, without "/"
   */
  readonly folder?: string;

  /**
   * Makes it a `GrafanaDashboard` for the Grafana operator's instances that have these labels, in any namespace.
   * The operator refuses a change of them: delete the object first.
   *
   * @default - a ConfigMap for Grafana's sidecar
   * @keyFormat label-key
   * @format label-value
   */
  readonly grafanaInstanceLabels?: Record<string, string>;
}

/** A Grafana dashboard of where the energy goes and what is reserved but idle. It reads the series of `EfficiencyRules`. */
export class EfficiencyDashboard extends Construct {
  /** The ConfigMap or the `GrafanaDashboard`. */
  public readonly resource: ApiObject;

  /** Its id in Grafana, which serves it at `/d/<uid>`. It derives from the namespace and the name. */
  public readonly uid: string;

  private has: (source: PanelSource) => boolean = () => true;

  public constructor(scope: Construct, id: string, props: EfficiencyDashboardProps = {}) {
    super(scope, id);
    const { metadata: ownMetadata, rules, title, folder, grafanaInstanceLabels: matchLabels }
      = validateProps(this, 'EfficiencyDashboardProps', props);
    const identity = new Identity(this, { application: 'efficiency-dashboard', metadata: ownMetadata });
    const { labels } = clusterOf(this).monitoring;

    this.uid = `efficiency-${shortHash(identity.clusterNameFor())}`;
    const json = lazy(() => dashboardJson(this.uid, title ?? 'Energy and reserved capacity', { ...rules?.factors, has: this.has }));
    if (matchLabels) {
      this.resource = emit(this, 'Resource', 'GrafanaDashboard', identity.metadata(COMPONENT, { labels }), {
        spec: { instanceSelector: { matchLabels }, allowCrossNamespaceImport: true, folder, json },
      });
    } else {
      const metadata = identity.metadata(COMPONENT, {
        labels: { ...labels, [SIDECAR_LABEL]: ownMetadata?.labels?.[SIDECAR_LABEL] ?? '1' },
        annotations: folder === undefined ? {} : { [FOLDER_ANNOTATION]: folder },
      });
      // The sidecar writes the files of all namespaces into one folder.
      this.resource = emit(this, 'Resource', 'ConfigMap', metadata, { data: { [`${identity.clusterNameFor()}.json`]: json } });
    }
    checkAtSynthesis(this, monitoringRules);
  }

  /**
   * Leaves out the panels whose source the cluster lacks. It is asked at synthesis.
   *
   * @internal
   */
  public _showOnly(has: (source: PanelSource) => boolean): void {
    this.has = has;
  }
}
