import { type MessagePort, workerData } from 'node:worker_threads';
import { messageOf, RowgateError } from '../../data/errors.js';
import { createDecoder } from '../../formats/create-decoder.js';
import type { Decoder } from '../../formats/input.js';
import { buildCheck } from '../checks/build-check.js';
import { type Inspector, inspectorOf } from '../evaluate-batch.js';
import { detachBuffers, type Reply, type Request } from './messages.js';
import { packFailures } from './packed-failures.js';

const port = workerData as MessagePort;
let inspect: Inspector;
let decoder: Decoder;
let queue = Promise.resolve();

async function serve(request: Request): Promise<void> {
  if (request.kind === 'table') {
    const { spec } = request;
    inspect = inspectorOf(spec, await Promise.all(spec.jobs.map(({ job }) => buildCheck(job, spec.plan))));
  } else if (request.kind === 'part') {
    decoder = await createDecoder(request.decoder);
  } else {
    const findings = await inspect(decoder.decode(request.block, request.line));
    const failures = packFailures(findings.failures.splice(0));
    port.postMessage({ findings, failures } satisfies Reply, detachBuffers(findings));
  }
}

port.on('message', (request: Request) => {
  queue = queue
    .then(() => serve(request))
    .catch((error: unknown) => {
      port.postMessage({ error: messageOf(error), expected: error instanceof RowgateError } satisfies Reply);
    });
});
