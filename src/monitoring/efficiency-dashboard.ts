import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { dashboardJson } from './dashboard/model';
import { EfficiencyRules } from './efficiency-rules';
import { monitoringRules } from './rules';
import { Identity, ResourceProps } from '../cluster/identity';
import { shortHash } from '../kube/names';
import { emit } from '../cluster/objects';
import { propsOf } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { refuse } from '../document/error';
import { expectLabels, expectMap, expectText } from '../document/expect';
import { Field } from '../kube/field';
import { show } from '../kube/wording';
import { checkAtSynthesis } from '../synthesis/validation';

const COMPONENT = 'dashboard';

/** What the sidecar of Grafana's Helm chart looks for, as kube-prometheus-stack sets it up. */
const SIDECAR_LABEL = 'grafana_dashboard';
const FOLDER_ANNOTATION = 'grafana_folder';

/** The width of the column in Grafana's database. */
const LONGEST_TITLE = 189;

/** Settings of `EfficiencyDashboard`. */
export interface EfficiencyDashboardProps extends ResourceProps {
  /**
   * The rules that it reads. Their price and grid intensity add cost and CO2e.
   *
   * @default - rules that are deployed elsewhere; it shows neither
   */
  readonly rules?: EfficiencyRules;

  /**
   * Its title.
   *
   * @default 'Energy and reserved capacity'
   */
  readonly title?: string;

  /**
   * Its folder in Grafana. The sidecar needs `folderAnnotation: grafana_folder` and `provider.foldersFromFilesStructure` for it.
   *
   * @default - the sidecar's or the operator's choice
   */
  readonly folder?: string;

  /**
   * Makes it a `GrafanaDashboard` for the Grafana operator's instances that have these labels, in any namespace.
   *
   * @default - a ConfigMap for Grafana's sidecar
   */
  readonly grafanaInstanceLabels?: Record<string, string>;
}

/** A Grafana dashboard of where the energy goes and what is reserved but idle. It reads the series of `EfficiencyRules`. */
export class EfficiencyDashboard extends Construct {
  /** The ConfigMap or the `GrafanaDashboard`. */
  public readonly resource: ApiObject;

  /** Its id in Grafana, which serves it at `/d/<uid>`. It derives from the namespace and the name. */
  public readonly uid: string;

  public constructor(scope: Construct, id: string, props: EfficiencyDashboardProps = {}) {
    super(scope, id);
    const given = propsOf(this, props);
    expectMap(given, ['metadata', 'rules', 'title', 'folder', 'grafanaInstanceLabels']);
    const identity = new Identity(this, { application: 'efficiency-dashboard', metadata: props.metadata });
    const folder = expectFolder(given.get('folder'));
    const matchLabels = expectLabels(given.get('grafanaInstanceLabels'));
    const { labels } = clusterOf(this).monitoring;

    this.uid = `efficiency-${shortHash(identity.clusterNameFor())}`;
    const title = expectTitle(given.get('title')) ?? 'Energy and reserved capacity';
    const json = dashboardJson(this.uid, title, expectRules(given.get('rules'))?.factors ?? {});
    if (matchLabels) {
      this.resource = emit(this, 'Resource', 'GrafanaDashboard', identity.metadata(COMPONENT, { labels }), {
        spec: { instanceSelector: { matchLabels }, allowCrossNamespaceImport: true, folder, json },
      });
    } else {
      const metadata = identity.metadata(COMPONENT, {
        labels: { ...labels, [SIDECAR_LABEL]: props.metadata?.labels?.[SIDECAR_LABEL] ?? '1' },
        annotations: folder === undefined ? {} : { [FOLDER_ANNOTATION]: folder },
      });
      // The sidecar writes the files of all namespaces into one folder.
      this.resource = emit(this, 'Resource', 'ConfigMap', metadata, { data: { [`${identity.clusterNameFor()}.json`]: json } });
    }
    checkAtSynthesis(this, monitoringRules);
  }
}

function expectRules(field: Field): EfficiencyRules | undefined {
  if (!field.exists) return undefined;
  if (field.value instanceof EfficiencyRules) return field.value;
  return refuse(field, `is ${show(field.value)}, but must be an EfficiencyRules`, 'pass the construct');
}

function expectTitle(field: Field): string | undefined {
  const title = expectText(field);
  if (title === undefined || (title.trim() !== '' && title.length <= LONGEST_TITLE)) return title;
  return refuse(field, `is ${show(title)}, which is blank or too long for Grafana`, `use 1 to ${LONGEST_TITLE} characters`);
}

/** The sidecar takes it for a path. */
function expectFolder(field: Field): string | undefined {
  const folder = expectTitle(field);
  if (folder === undefined || !/^\.\.?$|[/\p{Cc}]/u.test(folder)) return folder;
  return refuse(field, `is ${show(folder)}, which is not the name of one folder`, 'write a name without "/"');
}
