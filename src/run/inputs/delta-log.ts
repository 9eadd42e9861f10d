import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';
import { groupBy } from '../../data/groups.js';
import { DEFAULT_LIMITS } from '../../data/reading-options.js';
import { openInput } from '../../formats/open-input.js';
import { batchesOf } from '../../formats/read-batches.js';
import { partitionOf } from './partition-folders.js';

/** What is read of an action in Delta's transaction log. */
interface Action {
  readonly add?: { readonly path: string; readonly deletionVector?: unknown; readonly partitionValues?: object | null };
  readonly remove?: { readonly path: string };
  readonly metaData?: { readonly configuration?: Readonly<Record<string, string>> | null };
  readonly protocol?: { readonly readerFeatures?: readonly string[] | null };
  readonly sidecar?: unknown;
}

const COMMIT = /^\d{20}\.json$/;
const CHECKPOINT = /^\d{20}\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet$/;
const CHECKPOINT_COLUMNS = ['add', 'metaData', 'protocol', 'sidecar'];
/** They change nothing for a reader of whole files, or they are refused where the table makes use of them. */
const KNOWN_FEATURES =
  /^(?:columnMapping|deletionVectors|timestampNtz|typeWidening|v2Checkpoint|vacuumProtocolCheck|variantType)/;

/** The absolute paths of the files in a Delta table's latest version. Throws unless they hold exactly its rows. */
export async function currentFiles(root: string): Promise<Set<string>> {
  try {
    const files = new Map<string, NonNullable<Action['add']>>();
    let { metaData, protocol }: Action = {};
    for await (const actions of versionsIn(join(root, '_delta_log'))) {
      // A file that gains a deletion vector is removed and added in one commit, in either order.
      for (const { remove } of actions) if (remove) files.delete(resolve(root, decodeURIComponent(remove.path)));
      for (const action of actions) {
        const { add } = action;
        if (action.sidecar) throw new Error('its checkpoint has sidecar files');
        if (add) files.set(resolve(root, decodeURIComponent(add.path)), add);
        metaData = action.metaData ?? metaData;
        protocol = action.protocol ?? protocol;
      }
    }
    const feature = protocol?.readerFeatures?.find((name) => !KNOWN_FEATURES.test(name));
    if (feature !== undefined) throw new Error(`it needs the feature ${feature}`);
    if ((metaData?.configuration?.['delta.columnMapping.mode'] ?? 'none') !== 'none')
      throw new Error('its files name their columns by a mapping');
    for (const [path, add] of files) requireWhole(path, add);
    return new Set(files.keys());
  } catch (error) {
    throw new RowgateError(
      `The Delta table ${root} can't be read from its files: ${messageOf(error).replace(/\.$/, '')}. Test it through its engine with --source.`,
    );
  }
}

function requireWhole(path: string, add: NonNullable<Action['add']>): void {
  if (add.deletionVector) throw new Error('it marks deleted rows with deletion vectors');
  if (!existsSync(path)) throw new Error(`its file ${add.path} is missing`);
  const inFolders = partitionOf(path).columns.map(({ name }) => name);
  if (Object.keys(add.partitionValues ?? {}).some((name) => !inFolders.includes(name)))
    throw new Error("its partition values are not in its folders' names");
}

/** The actions of the latest whole checkpoint, and then those of each later commit. */
async function* versionsIn(log: string): AsyncGenerator<Action[]> {
  const names = readdirSync(log).sort();
  const versionOf = (name: string): number => Number.parseInt(name, 10);
  const checkpoints = groupBy(names, (name) => (CHECKPOINT.test(name) ? [versionOf(name)] : []));
  const [checkpointed = -1, parts = []] =
    [...checkpoints].findLast(([, each]) => each.length === Number(CHECKPOINT.exec(each[0]!)![1] ?? 1)) ?? [];
  for (const name of parts) yield* checkpointActions(join(log, name));
  const commits = names.filter((name) => COMMIT.test(name) && versionOf(name) > checkpointed);
  for (const [place, name] of commits.entries()) {
    const version = checkpointed + 1 + place;
    if (versionOf(name) !== version) throw new Error(`its log lacks version ${version}`);
    const lines = readFileSync(join(log, name), 'utf8').split('\n');
    yield lines.filter((line) => line.trim() !== '').map((line) => JSON.parse(line));
  }
}

async function* checkpointActions(path: string): AsyncGenerator<Action[]> {
  const options = { reading: {}, limits: DEFAULT_LIMITS, declaredColumns: [], neededColumns: () => CHECKPOINT_COLUMNS };
  const input = await openInput({ path }, options);
  try {
    for await (const batch of batchesOf(input)) {
      for (const name of CHECKPOINT_COLUMNS) {
        const cells = Array.from({ length: batch.length }, (_, row) => batch.column(name)?.text(row));
        yield cells.flatMap((text) => (text ? { [name]: JSON.parse(text) } : []));
      }
    }
  } finally {
    await input.close();
  }
}
