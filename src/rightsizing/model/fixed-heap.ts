import { ContainerPolicy, SETTINGS } from './policy';
import { Field } from '../../kube/field';
import { parseImage } from '../../kube/image';
import { MIB } from '../../kube/quantity';
import { show } from '../../kube/wording';

/** What shows that a program sizes its heap once, at start. It fills that heap before it collects garbage, whatever it needs. */
export interface FixedHeap {
  readonly at: Field;

  /** Follows the field's name. */
  readonly says: string;

  /** Infinite where the sign states no size. */
  readonly bytes: number;
}

type Variables = Iterable<readonly [name: string, { readonly at: Field; readonly value?: string }]>;

const HEAP_OPTION = /(?:^|[\s"'=])(-Xmx\w+|-XX:Max(?:RAM|RAMPercentage|HeapSize)=[\w.]+|--max[-_]old[-_]space[-_]size\b[\w=-]*)/;
const HEAP_VARIABLE = /^(?:GOMEMLIMIT|(?:DOTNET|COMPlus)_GCHeapHardLimit\w*|MAX_HEAP_SIZE)$/;
const JVM_VARIABLE = /^(?:JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|JVM_OPTS|(?:\w+_)?JAVA_OPTS)$/;
const JVM_IMAGES = [
  'java', 'openjdk', 'eclipse-temurin', 'amazoncorretto', 'ibm-semeru-runtimes', 'sapmachine', 'tomcat', 'jetty', 'wildfly', 'keycloak',
  'elasticsearch', 'opensearch', 'logstash', 'kafka', 'zookeeper', 'cassandra', 'solr', 'neo4j', 'jenkins',
];

/** The most telling sign in a container's spec. Whoever can resolve its `envFrom` and `valueFrom` passes the variables. */
export function fixedHeapOf(container: Field, variables: Variables = literalVariablesOf(container)): FixedHeap | undefined {
  const sign = signOf(container, [...variables]);
  return sign && { ...sign, bytes: heapBytes(sign.says) };
}

/** The policy for a container with such a heap: its memory stays as declared, unless the user's `min` leaves room for the heap. */
export function withFixedHeap(policy: ContainerPolicy, bytes: number): ContainerPolicy {
  const hasRoom = policy.keptAtDeclared.memory.length === 0 && policy.memory.minBytes > bytes;
  return hasRoom ? policy : { ...policy, keptAtDeclared: { ...policy.keptAtDeclared, memory: SETTINGS } };
}

function literalVariablesOf(container: Field): Variables {
  return container.get('env').items().map(each => [each.get('name').text ?? '', { at: each.get('value'), value: each.get('value').text }]);
}

function signOf(container: Field, variables: Variables): Omit<FixedHeap, 'bytes'> | undefined {
  const words = ['command', 'args'].flatMap(key => container.get(key).items());
  for (const at of [...words, ...Array.from(variables, ([, variable]) => variable.at)]) {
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

function heapBytes(says: string): number {
  const [, mebibytes] = /space[-_]size=(\d+)$/.exec(says) ?? [];
  if (mebibytes) return Number(mebibytes) * MIB;
  const [, digits, prefix] = /(?:-Xmx|MaxHeapSize=|GOMEMLIMIT to )(\d+)([kmgt]?)i?b?$/i.exec(says) ?? [];
  return digits ? Number(digits) * 1024 ** ['', 'k', 'm', 'g', 't'].indexOf(prefix.toLowerCase()) : Infinity;
}
