import { Way } from './declarations';
import { patchEdits } from './patches';
import { Rewrite } from './save';
import { Workspace } from './workspace';
import { decode } from '../../../document/text';
import { differsOnlyBy, Edit } from '../../../document/yaml-file';
import { groupBy } from '../../../kube/json';
import { Manifest } from '../../../kube/manifest';
import { FLUX_KUSTOMIZATION } from '../../gitops/applications';
import { Build } from '../../gitops/build';
import { isA } from '../../gitops/cluster';

/** Builds each again, as if some files held other text. */
export type Rebuild = (builds: readonly Build[], edits: Map<string, string>) => Promise<Map<Build, Build | undefined>>;

/** The ways into one build, or into one file that is applied as it stands. */
interface Group {
  readonly build?: Build;
  taken: readonly Way[];

  /** The batches that are yet to be tried. */
  readonly waiting: Array<readonly Way[]>;
}

/** The changes so far. It takes only those that do what they are meant to, and nothing else. */
export class Draft {
  private readonly groups = new Map<unknown, Group>();

  public constructor(private readonly workspace: Workspace, private readonly rebuild: Rebuild) {}

  /** Returns all that it has taken. Usually every way holds, which one build shows. Otherwise halving finds those that do not. */
  public async offer(ways: readonly Way[]): Promise<Set<Way>> {
    for (const [key, batch] of groupBy(this.independent(ways), ({ effect, edits }) => effect?.build ?? edits[0].at.file)) {
      this.groups.set(key, { build: batch[0].effect?.build, taken: this.groups.get(key)?.taken ?? [], waiting: [batch] });
    }
    // The groups go in step, since building one application may take reading the whole repository.
    for (let open = this.open(); open.length > 0; open = this.open()) {
      const holding = await this.holding(open);
      for (const group of open) {
        const [batch] = group.waiting.splice(0, 1);
        const half = Math.ceil(batch.length / 2);
        if (holding.includes(group)) group.taken = [...group.taken, ...batch];
        else if (batch.length > 1) group.waiting.unshift(batch.slice(0, half), batch.slice(half));
      }
    }
    return new Set(this.taken());
  }

  public rewrites(ways: readonly Way[] = this.taken()): Rewrite[] {
    const rewrites = this.rewritesFor(ways);
    if (!rewrites) throw new Error('edits that hold apart do not hold together');
    return rewrites;
  }

  private taken(): Way[] {
    return [...this.groups.values()].flatMap(({ taken }) => taken);
  }

  private open(): Group[] {
    return [...this.groups.values()].filter(({ waiting }) => waiting.length > 0);
  }

  /** Containers that share a value may happen to want the same one, and their edits would then hold together. */
  private independent(ways: readonly Way[]): Way[] {
    const placeOf = ({ at }: Edit): string => `${at.file}:${at.root.line}:${at.location}`;
    const byPlace = groupBy(ways.flatMap(({ edits }) => edits), placeOf);
    return ways.filter(way => way.edits.every(edit => byPlace.get(placeOf(edit))?.length === 1)
      && (!way.edits.some(({ at }) => this.workspace.open(at.file as string).mayHaveAliases) || this.rewritesFor([way])));
  }

  /** The groups whose next batch holds. */
  private async holding(groups: readonly Group[]): Promise<Group[]> {
    const trialOf = ({ taken, waiting: [batch] }: Group): Way[] => [...taken, ...batch];
    const editable = groups.filter(group => this.rewritesFor(trialOf(group)));
    const built = editable.filter(({ build }) => build);
    const texts = this.rewrites(built.flatMap(trialOf)).map(({ path, after }) => [path, decode(after, path)] as const);
    const rebuilt = await this.rebuild(built.flatMap(({ build }) => build ?? []), new Map(texts));

    return editable.filter(group => {
      if (!group.build) return true;
      const after = rebuilt.get(group.build);
      const edits = trialOf(group).flatMap(({ effect }) => effect?.edits ?? []);
      return after && differsOnlyBy(edits, comparable(group.build), comparable(after).map(({ value }) => value));
    });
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

/** A Flux Kustomization may get a patch for another build. */
function comparable({ objects }: Build): Manifest[] {
  return objects.filter(object => !isA(object, FLUX_KUSTOMIZATION));
}
