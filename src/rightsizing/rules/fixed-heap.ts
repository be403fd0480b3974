import { about, describeOrder, resizedIn } from './view/enrolled';
import { declaredSize } from './view/workloads';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { environmentOf } from '../../checks/views/containers';
import { Field } from '../../kube/field';
import { parseImage } from '../../kube/image';
import { MIB } from '../../kube/quantity';
import { show } from '../../kube/wording';

/** What shows that a program sizes its heap once, at start. */
interface Sign {
  readonly at: Field;

  /** Follows the field's name. */
  readonly says: string;
}

const HEAP_OPTION = /(?:^|[\s"'=])(-Xmx\w+|-XX:Max(?:RAM|RAMPercentage|HeapSize)=[\w.]+|--max[-_]old[-_]space[-_]size\b[\w=-]*)/;
const HEAP_VARIABLE = /^(?:GOMEMLIMIT|(?:DOTNET|COMPlus)_GCHeapHardLimit\w*|MAX_HEAP_SIZE)$/;
const JVM_VARIABLE = /^(?:JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|JVM_OPTS|(?:\w+_)?JAVA_OPTS)$/;
const JVM_IMAGES = [
  'java', 'openjdk', 'eclipse-temurin', 'amazoncorretto', 'ibm-semeru-runtimes', 'sapmachine', 'tomcat', 'jetty', 'wildfly', 'keycloak',
  'elasticsearch', 'opensearch', 'logstash', 'kafka', 'zookeeper', 'cassandra', 'solr', 'neo4j', 'jenkins',
];

export const fixedHeap: Rule = {
  id: 'rightsize-fixed-heap',
  severity: Severity.WARNING,
  why: 'A runtime that sizes its heap at start does not see a lowered limit. It fills the heap before it collects garbage, and is killed.',
  *check(manifests) {
    for (const enrolled of resizedIn(manifests).filter(({ order }) => order.policy.mode === 'requests-and-limits')) {
      for (const { name, at, policy } of enrolled.containers.filter(each => each.policy.resources.includes('memory'))) {
        const { limit } = declaredSize(manifests, enrolled.namespace, at, 'memory');
        const sign = limit !== undefined && policy.memory.minBytes < limit ? signOf(manifests, at) : undefined;
        const heap = sign && heapBytes(sign.says);
        if (!sign || (heap !== undefined && policy.memory.minBytes > heap)) continue;
        yield {
          ...about(enrolled),
          at: sign.at,
          message: `${sign.says}, so ${show(name)} sizes its heap once, but ${describeOrder(enrolled)} lowers its memory limit`,
          fix: `set its memory.min ${heap === undefined ? 'to its declared limit' : 'above that heap'}, `
            + 'set its resources to [SizedResource.CPU], or use SizingMode.REQUESTS',
        };
      }
    }
  },
};

/** The most telling sign comes first. */
function signOf(manifests: ManifestSet, container: Field): Sign | undefined {
  const variables = [...environmentOf(manifests, container).variables];
  const words = ['command', 'args'].flatMap(key => container.get(key).items());
  for (const at of [...words, ...variables.map(([, variable]) => variable.at)]) {
    const [, option] = HEAP_OPTION.exec(at.text ?? '') ?? [];
    if (option) return { at, says: `has ${option}` };
  }
  for (const [name, { at, value }] of variables) {
    if (HEAP_VARIABLE.test(name) && value !== 'off') return { at, says: `sets ${name}${value ? ` to ${value}` : ''}` };
    if (JVM_VARIABLE.test(name)) return { at, says: `sets ${name} for a JVM` };
  }
  const java = container.get('command', 0);
  if (/(?:^|\/)java$/.test(java.text ?? '')) return { at: java, says: 'starts a JVM' };
  const image = container.get('image');
  const name = parseImage(image.text)?.name ?? '';
  const isJvm = JVM_IMAGES.includes(name) || /^(?:java|openjdk-?|jre-?|jdk-?)\d+\b/.test(name);
  return isJvm ? { at: image, says: `is ${show(image.text)}, which runs a JVM` } : undefined;
}

/** The size of the heap, where the sign states one. */
function heapBytes(says: string): number | undefined {
  const [, mebibytes] = /space[-_]size=(\d+)$/.exec(says) ?? [];
  if (mebibytes) return Number(mebibytes) * MIB;
  const [, digits, prefix] = /(?:-Xmx|MaxHeapSize=|GOMEMLIMIT to )(\d+)([kmgt]?)i?b?$/i.exec(says) ?? [];
  return digits ? Number(digits) * 1024 ** ['', 'k', 'm', 'g', 't'].indexOf(prefix.toLowerCase()) : undefined;
}
