import { Field } from '../../../kube/field';
import { MIB } from '../../../kube/quantity';

/** The thresholds of a `memory_limiter`, in bytes of heap. */
export interface LimiterThresholds {
  /** Above this it refuses data. */
  readonly soft: number;

  /** Above this it also forces garbage collection. */
  readonly hard: number;
}

/** About what a collector uses with no traffic. */
export const IDLE_MEMORY = 64 * MIB;

const DEFAULT_SPIKE_SHARE = 0.2;
const GO_SIZE = /^(\d+)(?:([KMGT])iB|B)?$/;

/** Unset when the settings are invalid or come from variables, or are percentages of an unknown limit. */
export function limiterThresholds(limiter: Field, memoryLimit: number | undefined): LimiterThresholds | undefined {
  const fixed = limiter.get('limit_mib').exists && limiter.get('limit_mib').value !== 0;
  const [limit, spike] = ['limit', 'spike_limit'].map(key => limiter.get(`${key}_${fixed ? 'mib' : 'percentage'}`));
  const unit = fixed ? MIB : memoryLimit && memoryLimit / 100;
  if (!unit || !limit.number || (spike.exists && spike.number === undefined) || (!fixed && limit.number > 100)) return undefined;
  const hard = limit.number * unit;
  const soft = hard - (spike.number ? spike.number * unit : hard * DEFAULT_SPIKE_SHARE);
  return soft > 0 ? { soft, hard } : undefined;
}

/** The bytes of a `GOMEMLIMIT`. Go knows `MiB`, but neither `Mi` nor `MB`. */
export function parseGoMemoryLimit(text: string): number | undefined {
  if (text === 'off') return Infinity;
  const match = GO_SIZE.exec(text);
  return match ? Number(match[1]) * 1024 ** (match[2] ? 'KMGT'.indexOf(match[2]) + 1 : 0) : undefined;
}
