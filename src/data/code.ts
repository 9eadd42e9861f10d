type Part = Code | readonly Code[] | string | number | boolean | null;

/** JavaScript source. Only `js` and `Program` make it, so a user's text can enter it only as a string literal. */
class Code {
  constructor(private readonly source: string) {}

  toString(): string {
    return this.source;
  }
}

export type { Code };

/** A template of source. A string or a number in it becomes a literal, and a list becomes lines. */
export function js(template: TemplateStringsArray, ...parts: readonly Part[]): Code {
  return new Code(parts.reduce<string>((source, part, at) => source + sourceOf(part) + template[at + 1], template[0]!));
}

function sourceOf(part: Part): string {
  if (typeof part === 'string') return JSON.stringify(part);
  if (typeof part === 'number') return part < 0 ? `(${part})` : String(part);
  return Array.isArray(part) ? part.join('\n') : String(part);
}

export function joinCode(parts: readonly Code[], separator: Code): Code {
  return new Code(parts.join(String(separator)));
}

/** By source. Functions from one factory share what V8 has learnt and optimised. */
const factories = new Map<string, (values: readonly unknown[]) => unknown>();
const MOST_CACHED_CHARACTERS = 2 ** 22;
let cachedCharacters = 0;

/** The names of one piece of generated code, and the values that it takes from outside. */
export class Program {
  private readonly values = new Map<unknown, Code>();
  private names = 0;

  /** A name that is used nowhere else in the program. */
  name(): Code {
    return new Code(`v${this.names++}`);
  }

  /** The name by which the code reaches a value. */
  use(value: unknown): Code {
    if (!this.values.has(value)) this.values.set(value, this.name());
    return this.values.get(value)!;
  }

  /** The value of an expression. Undefined where code generation is forbidden. */
  evaluate<Result>(expression: Code): Result | undefined {
    const source = `'use strict'; var [${[...this.values.values()]}] = values; return ${expression};`;
    let factory = factories.get(source);
    if (factory === undefined) {
      try {
        factory = new Function('values', source) as (values: readonly unknown[]) => unknown;
      } catch (error) {
        // Code that nests too deeply for the parser is a RangeError.
        if (error instanceof EvalError || error instanceof RangeError) return undefined;
        throw error;
      }
      cachedCharacters += source.length;
      if (cachedCharacters > MOST_CACHED_CHARACTERS) {
        factories.clear();
        cachedCharacters = source.length;
      }
      factories.set(source, factory);
    }
    return factory([...this.values.keys()]) as Result;
  }
}
