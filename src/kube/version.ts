import compare from 'semver/functions/compare';

/** A release number. A missing patch level counts as 0. */
export class Version {
  /** Reads `1.34`, `v0.7.11-2` or `1.29.4+k3s1`. */
  public static parse(text: string | undefined): Version | undefined {
    const match = /^v?(\d{1,15})\.(\d{1,15})(?:\.(\d{1,15}))?(?:[-+].*)?$/.exec(text ?? '');
    return match ? new Version(Number(match[1]), Number(match[2]), match[3] ? Number(match[3]) : undefined) : undefined;
  }

  /** Reads a version that is known to be well formed. */
  public static of(version: string | Version): Version {
    if (typeof version !== 'string') return version;
    const parsed = Version.parse(version);
    if (!parsed) throw new Error(`"${version}" is not a version`);
    return parsed;
  }

  private constructor(public readonly major: number, public readonly minor: number, public readonly patch?: number) {}

  /** Negative, zero or positive, as this version is older than, equal to or newer than the other. */
  public compare(other: string | Version): number {
    const [left, right] = [this, Version.of(other)].map(({ major, minor, patch = 0 }) => `${major}.${minor}.${patch}`);
    return compare(left, right);
  }

  public atLeast(other: string | Version): boolean {
    return this.compare(other) >= 0;
  }

  public before(other: string | Version): boolean {
    return this.compare(other) < 0;
  }

  public toString(): string {
    return [this.major, this.minor, this.patch].filter(part => part !== undefined).join('.');
  }
}

export const DEFAULT_KUBERNETES_VERSION = '1.34';
export const OLDEST_KUBERNETES_VERSION = '1.27';

/** Reads the version of a cluster that we support. */
export function parseKubernetesVersion(text: string): Version | undefined {
  const version = Version.parse(text);
  return version?.major === 1 && version.atLeast(OLDEST_KUBERNETES_VERSION) ? version : undefined;
}
