import { Way } from './declarations';
import { patchEdits } from './patches';
import { Rewrite } from './save';
import { Workspace } from './workspace';
import { decode } from '../../../document/text';
import { differsOnlyBy, Edit } from '../../../document/yaml-file';
import { groupBy } from '../../../kube/json';
import { Build } from '../../gitops/build';

/** Builds again, as if some files held other text. */
export type Rebuild = (build: Build, edits: Map<string, string>) => Promise<Build | undefined>;

/** The changes so far. It takes only those that do what they are meant to, and nothing else. */
export class Draft {
  /** By the build or else the file that they change, each of which can be tried apart. */
  private readonly taken = new Map<unknown, readonly Way[]>();

  public constructor(private readonly workspace: Workspace, private readonly rebuild: Rebuild) {}

  /** Returns those that it took. */
  public async offer(ways: readonly Way[]): Promise<Set<Way>> {
    for (const [key, group] of groupBy(this.independent(ways), ({ effect, edits }) => effect?.build ?? edits[0].at.file)) {
      this.taken.set(key, await this.sound(this.taken.get(key) ?? [], group));
    }
    return new Set([...this.taken.values()].flat());
  }

  public rewrites(): Rewrite[] {
    const rewrites = this.rewritesFor([...this.taken.values()].flat());
    if (!rewrites) throw new Error('edits that hold apart do not hold together');
    return rewrites;
  }

  /** Containers that share a value may happen to want the same one, which would then hold together with each other's edits. */
  private independent(ways: readonly Way[]): Way[] {
    const placeOf = ({ at }: Edit): string => `${at.file}:${at.root.line}:${at.location}`;
    const byPlace = groupBy(ways.flatMap(({ edits }) => edits), placeOf);
    return ways.filter(way => way.edits.every(edit => byPlace.get(placeOf(edit))?.length === 1)
      && (!way.edits.some(({ at }) => this.workspace.open(at.file as string).mayHaveAnchors) || this.rewritesFor([way])));
  }

  /** Usually all hold, which one build shows. Otherwise halving finds those that do not. */
  private async sound(taken: readonly Way[], offered: readonly Way[]): Promise<readonly Way[]> {
    if (await this.hold([...taken, ...offered])) return [...taken, ...offered];
    if (offered.length === 1) return taken;
    const half = Math.ceil(offered.length / 2);
    return this.sound(await this.sound(taken, offered.slice(0, half)), offered.slice(half));
  }

  private async hold(ways: readonly Way[]): Promise<boolean> {
    const rewrites = this.rewritesFor(ways);
    const build = ways[0].effect?.build;
    if (!rewrites || !build) return rewrites !== undefined;
    const rebuilt = await this.rebuild(build, new Map(rewrites.map(({ path, after }) => [path, decode(after, path)])));
    return differsOnlyBy(ways.flatMap(({ effect }) => effect?.edits ?? []), build.objects, rebuilt?.objects.map(({ value }) => value));
  }

  private rewritesFor(ways: readonly Way[]): Rewrite[] | undefined {
    const rewrites: Rewrite[] = [];
    for (const [path, edits] of groupBy([...ways.flatMap(way => way.edits), ...patchEdits(ways)], ({ at }) => at.file as string)) {
      const after = this.workspace.open(path).edited(edits);
      if (!after) return undefined;
      rewrites.push({ path, before: this.workspace.saved.get(path), after });
    }
    return rewrites;
  }
}
