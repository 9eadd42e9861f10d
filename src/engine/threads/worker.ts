import { parentPort } from 'node:worker_threads';
import { fieldsOf, messageOf, RowgateError } from '../../data/errors.js';
import type { Block } from '../../formats/input.js';
import { createDecoder } from '../../formats/registry.js';
import type { DuplicateShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { heap } from '../../wasm/heap.js';
import { buildCheck, loadBuilders } from '../checks/build-check.js';
import { DuplicateCheck } from '../checks/duplicate-check.js';
import type { BatchEvaluator, EvaluationSetup } from '../evaluate-batch.js';
import { batchEvaluator, detachedResults } from '../evaluate-batch.js';
import type { RepeatedRecords, Resolution } from '../keys/repeated-keys.js';
import { repeatDescriber, resolveRange } from '../keys/repeated-keys.js';
import type { HashRange } from '../keys/resolve-keys.js';
import type { TablePlan } from '../plan.js';
import { ChunkStore } from '../spill/chunk-store.js';
import type { Reply, TaskName, WorkerData, WorkerRequest } from './messages.js';
import { buffersOf, MOST_UNREAD, weightOfResult } from './messages.js';

let run: WorkerData;
let store: ChunkStore;
/** By table, since each of its parts is a task. */
const evaluators = new Map<string, BatchEvaluator>();

type Work = (item: never) => Iterable<unknown>;

const TASKS: Record<TaskName, (setup: never) => Work | Promise<Work>> = {
  async evaluate({ evaluation, decoder: spec, sampled }: EvaluationSetup) {
    const { plan } = evaluation;
    if (!evaluators.has(plan.table.name)) {
      const specs = evaluation.checks.map((check) => check.spec);
      const builders = await loadBuilders(
        specs.flatMap((each) => (each.kind === 'test' ? [each.test] : [])),
        specs.some(({ kind }) => kind === 'typed'),
        specs.some(({ kind }) => kind === 'profile'),
      );
      evaluators.set(
        plan.table.name,
        batchEvaluator(
          evaluation,
          specs.map((each) => buildCheck(each, plan, builders)),
          store,
        ),
      );
    }
    const [evaluate, decoder] = [evaluators.get(plan.table.name)!, await createDecoder(spec)];
    return (block: Block) => detachedResults(block, decoder, (batch) => evaluate(batch, sampled), plan);
  },
  resolve: (setup: Resolution) => (range: HashRange) => resolveRange(setup, range),
  describe({ plan, test }: { plan: TablePlan; test: Test }) {
    const describe = repeatDescriber(new DuplicateCheck(test.shape as DuplicateShape, test, plan), plan);
    return (item: RepeatedRecords) => [describe(item)];
  },
};

let work: Promise<Work>;
let queue = Promise.resolve();

async function serve(request: WorkerRequest): Promise<void> {
  if ('spare' in request) return heap().giveBackBuffer(request.spare);
  if ('name' in request) {
    work = (async (): Promise<Work> => TASKS[request.name](request.setup as never))();
    // A failure is the reply to the first item.
    await work.catch(() => {});
    return;
  }
  // A result waits for the next, so that the last one can say that it is the last.
  let held: unknown;
  try {
    for (const result of (await work)(request.item as never)) {
      if (held !== undefined) send({ result: held, isLast: false });
      held = result;
    }
    send({ result: held, isLast: true });
  } catch (error) {
    send({
      result: held,
      isLast: true,
      error: { message: messageOf(error), fields: error instanceof RowgateError ? fieldsOf(error) : undefined },
    });
  }
}

function send(reply: Reply): void {
  const { port, unread } = run;
  for (let weight = Atomics.load(unread, 0); weight >= MOST_UNREAD; weight = Atomics.load(unread, 0))
    Atomics.wait(unread, 0, weight);
  if (reply.result !== undefined) Atomics.add(unread, 0, weightOfResult(reply.result));
  port.postMessage(reply, buffersOf(reply.result));
}

parentPort!.once('message', (data: WorkerData) => {
  [run, store] = [data, new ChunkStore(data.budget)];
  data.port.on('message', (request: WorkerRequest) => {
    queue = queue.then(() => serve(request));
  });
});
// The command waits for this before it changes a flag of V8.
parentPort!.postMessage('loaded');
// A worker that was started early has time for this before its first task, and all threads share the compiled module.
heap();
