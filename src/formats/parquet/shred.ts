import type { ParquetWriter } from 'hyparquet-writer';
import { RowgateError } from '../../data/errors.js';
import { isNested, type PackedColumn, type PackedType, type StoredType } from '../../data/packed-column.js';
import { type NestedCell, nestedCellsOf, packLeaf } from '../columnar/nested-cells.js';
import type { Levels } from './column-chunk.js';

export type SchemaElement = ParquetWriter['schema'][number];

/** A column chunk's place in the schema. */
export interface Leaf {
  readonly path: string[];
  readonly type: PackedType;
  /** The highest of each level. */
  readonly definition: number;
  readonly repetition: number;
}

/** What stands for the values of a leaf in the schema, and how they are laid out. */
type DescribeLeaf = (type: StoredType) => { type: PackedType; element: Partial<SchemaElement> };

interface Entries extends Levels {
  readonly cells: NestedCell[];
}

/** Adds a value to the entries of its leaves. */
type Add = (value: NestedCell, repetition: number, entries: readonly Entries[]) => void;

/** Takes a nested column apart into its leaves and their levels, in the standard layouts of a list and a map. */
export class Shredder {
  readonly elements: SchemaElement[] = [];
  readonly leaves: Leaf[] = [];
  private readonly add: Add;

  constructor(
    private readonly name: string,
    type: StoredType,
    private readonly describe: DescribeLeaf,
  ) {
    this.add = this.plan([name], type, 0, 0);
  }

  /** By leaf. */
  shred(column: PackedColumn): { column: PackedColumn; levels: Levels }[] {
    const entries = this.leaves.map((): Entries => ({ cells: [], definitions: [], repetitions: [] }));
    for (const cell of nestedCellsOf(column)) this.add(cell, 0, entries);
    return entries.map((levels, at) => ({ column: packLeaf(levels.cells, this.leaves[at]!.type, this.name), levels }));
  }

  /** @param outer The definition level at which the node's parent is present. */
  private plan(path: string[], type: StoredType, outer: number, depth: number, isRequired = false): Add {
    const own = outer + Number(!isRequired);
    const head = { name: path.at(-1)!, repetition_type: isRequired ? 'REQUIRED' : 'OPTIONAL' } as const;
    const first = this.leaves.length;
    let addPresent: Add;
    if (!isNested(type)) {
      const leaf = this.describe(type);
      this.elements.push({ ...head, ...leaf.element });
      this.leaves.push({ path, type: leaf.type, definition: own, repetition: depth });
      addPresent = (value, repetition, entries) => push(entries[first]!, value, own, repetition);
    } else if (type.kind === 'struct') {
      this.elements.push({ ...head, num_children: type.members.length });
      addPresent = eachOf(type.members.map((member) => this.plan([...path, member.name], member.type, own, depth)));
    } else {
      const isMap = type.kind === 'map';
      const group = isMap ? 'key_value' : 'list';
      this.elements.push(
        { ...head, num_children: 1, converted_type: isMap ? 'MAP' : 'LIST' },
        { name: group, repetition_type: 'REPEATED', num_children: type.members.length },
      );
      const members = type.members.map((member, at) =>
        this.plan([...path, group, member.name], member.type, own + 1, depth + 1, isMap && at === 0),
      );
      const addItem = isMap ? eachOf(members) : members[0]!;
      addPresent = (value, repetition, entries) => {
        const items = value as readonly NestedCell[];
        if (items.length === 0) addNothing(own, repetition, entries);
        for (const [at, item] of items.entries()) addItem(item, at === 0 ? repetition : depth + 1, entries);
      };
    }
    const end = this.leaves.length;
    function addNothing(definition: number, repetition: number, entries: readonly Entries[]): void {
      for (let leaf = first; leaf < end; leaf++) push(entries[leaf]!, null, definition, repetition);
    }
    return (value, repetition, entries) => {
      if (value !== null) addPresent(value, repetition, entries);
      else if (isRequired)
        throw new RowgateError(
          `A map in '${this.name}' has a NULL key, which Parquet can't hold. Correct the record.`,
          { code: 'DESTINATION_FAILED' },
        );
      else addNothing(outer, repetition, entries);
    };
  }
}

function eachOf(members: readonly Add[]): Add {
  return (value, repetition, entries) => {
    for (const [at, add] of members.entries()) add((value as readonly NestedCell[])[at]!, repetition, entries);
  };
}

function push(
  { cells, definitions, repetitions }: Entries,
  cell: NestedCell,
  definition: number,
  repetition: number,
): void {
  cells.push(cell);
  definitions.push(definition);
  repetitions.push(repetition);
}
