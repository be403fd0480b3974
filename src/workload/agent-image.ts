import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The makings of the agents' image, which ship in this package. */
export class AgentImage {
  /** The folder to give to `docker build` or to cdk8s-image. It holds the Dockerfile and the bundled agents. */
  public static get directory(): string {
    return join(packageAbove(__dirname), 'agents');
  }

  private constructor() {}
}

/** The source, the compiled files and their bundle each sit at another depth. */
function packageAbove(folder: string): string {
  const parent = dirname(folder);
  return parent === folder || existsSync(join(folder, 'package.json')) ? folder : packageAbove(parent);
}
