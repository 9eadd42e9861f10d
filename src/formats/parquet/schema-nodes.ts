import type { SchemaElement, SchemaTree } from 'hyparquet';

export interface SchemaNode {
  readonly element: SchemaElement;
  readonly children: readonly SchemaNode[];
  /** The levels at which this node is present, and at which it repeats. */
  readonly definition: number;
  readonly repetition: number;
  /** The place of its first leaf among the chunks of a row group. */
  readonly chunk: number;
}

/** The top-level columns. */
export function schemaNodes(root: SchemaTree): SchemaNode[] {
  let leaves = 0;
  const visit = ({ element, children }: SchemaTree, parentDefinition: number, parentRepetition: number): SchemaNode => {
    if (typeof element.name !== 'string') throw new Error('a column has no name');
    const definition = parentDefinition + Number(element.repetition_type !== 'REQUIRED');
    const repetition = parentRepetition + Number(element.repetition_type === 'REPEATED');
    const chunk = children.length === 0 ? leaves++ : leaves;
    const nodes = children.map((child) => visit(child, definition, repetition));
    return { element, definition, repetition, chunk, children: nodes };
  };
  return root.children.map((child) => visit(child, 0, 0));
}

export function leavesOf(node: SchemaNode): SchemaNode[] {
  return node.children.length === 0 ? [node] : node.children.flatMap(leavesOf);
}

export function isRepeated({ element }: SchemaNode): boolean {
  return element.repetition_type === 'REPEATED';
}

/** One value or NULL for each row. */
export function isFlat(node: SchemaNode): boolean {
  return node.children.length === 0 && node.repetition === 0;
}

export function collectionKind({ element, children }: SchemaNode): 'list' | 'map' | undefined {
  if (children.length !== 1 || !isRepeated(children[0]!)) return undefined;
  const annotation = element.logical_type?.type ?? element.converted_type;
  if (annotation === 'LIST') return 'list';
  return annotation?.startsWith('MAP') && children[0]!.children.length === 2 ? 'map' : undefined;
}
