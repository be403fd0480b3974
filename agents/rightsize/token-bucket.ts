/** A token bucket that holds one minute's worth. */
export class TokenBucket {
  private left: number;
  private countedAt?: number;

  public constructor(private readonly perMinute: number) {
    this.left = perMinute;
  }

  /** Whether there was one to take, beyond the share that is to be left for others. */
  public take(now: number, reservedShare: number = 0): boolean {
    const seconds = Math.max(0, now - (this.countedAt ?? now));
    this.left = Math.min(this.perMinute, this.left + seconds * this.perMinute / 60);
    this.countedAt = now;
    if (this.left < 1 + Math.floor(this.perMinute * reservedShare)) return false;
    this.left--;
    return true;
  }
}
