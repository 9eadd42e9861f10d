import { readChunk } from '../../formats/bytes/scratch-file.js';
import type { BatchPlace, News, Tally } from '../checks/check.js';
import type { Failures } from '../evidence/failures.js';
import type { Piece } from './inspect-elements.js';

interface PlacedPiece extends Pick<Piece, 'owners'> {
  /** As a batch of a table of elements. */
  readonly place: BatchPlace;
  /** That of the records that hold them. */
  readonly home: BatchPlace;
}

/** Gives a tally each piece of elements as a batch, and tells what it finds at the records that hold the elements. */
export function elementTally<Partial>(tally: Tally<Partial>): Tally<readonly Piece<Partial>[]> {
  const pieces: PlacedPiece[] = [];
  let count = 0;
  let last: { readonly piece: PlacedPiece; readonly owners: Uint16Array } | undefined;

  const ownersOf = (piece: PlacedPiece): Uint16Array => {
    if (last?.piece !== piece) {
      const owners = new Uint16Array(piece.place.length);
      readChunk(piece.owners!, new Uint8Array(owners.buffer), 0);
      last = { piece, owners };
    }
    return last.owners;
  };

  /** The rows count from the place's start, and may run on into later pieces. */
  const atRecords = (place: BatchPlace, failures: Failures): { place: BatchPlace; failures: Failures } => {
    const { home } = pieces[place.index]!;
    let at = place.index;
    const rows = Int32Array.from(failures.rows, (row) => {
      const element = place.firstIndex + row;
      while (element >= (pieces[at + 1]?.place.firstIndex ?? count)) at++;
      const piece = pieces[at]!;
      return piece.home.firstIndex - home.firstIndex + ownersOf(piece)[element - piece.place.firstIndex]!;
    });
    return { place: home, failures: { ...failures, rows } };
  };

  const translate = (news: News): News =>
    news.failures
      ? { ...news, failures: news.failures.map(({ place, failures }) => atRecords(place, failures)) }
      : news;

  return {
    add(given, home, origin): News | undefined {
      const found = given.flatMap(({ partial, length, owners }): News | [] => {
        const piece = { owners, home, place: { ...home, index: pieces.length, length, firstIndex: count } };
        pieces.push(piece);
        count += length;
        const recordOf = (row: number): number => ownersOf(piece)[row]!;
        const news = tally.add(partial, piece.place, origin, recordOf);
        if (news === undefined) return [];
        return {
          ...translate(news),
          repeats: news.repeats?.map((each) => ({ ...each, row: recordOf(each.row) })) ?? [],
        };
      });
      if (found.length <= 1) return found[0];
      return {
        failures: found.flatMap(({ failures = [] }) => failures),
        repeats: found.flatMap(({ repeats = [] }) => repeats),
        resultCount: found.reduce((sum, { resultCount = 0 }) => sum + resultCount, 0),
      };
    },
    finish() {
      const news = tally.finish();
      function* now(items: Iterable<News>): Generator<News> {
        for (const each of items) yield translate(each);
      }
      async function* later(items: AsyncIterable<News>): AsyncGenerator<News> {
        for await (const each of items) yield translate(each);
      }
      return Symbol.asyncIterator in news ? later(news) : now(news);
    },
  };
}

/** Two elements of one record are no two deliveries of it, so each has its own position. Ask for the rows in order. */
export function elementPositions(
  positionOf: (record: number) => unknown,
  recordOf: (row: number) => number,
): (row: number) => unknown {
  let first = 0;
  return (row) => {
    const record = recordOf(row);
    while (recordOf(first) < record) first++;
    const position = positionOf(record);
    return position === undefined ? undefined : `${row - first} ${typeof position} ${String(position)}`;
  };
}
