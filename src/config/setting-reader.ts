import { basename } from 'node:path';
import { didYouMean } from '../data/suggest.js';
import { JinjaError } from '../jinja/jinja-error.js';
import { limited, moveTo } from '../jinja/limits.js';
import { hasJinja } from '../jinja/scan.js';
import { type Context, renderText } from '../jinja/template.js';
import type { Argument } from '../rules/rule.js';
import { NumberArgument } from '../rules/rule.js';
import { PROJECT_FILE } from './find-files.js';
import type { Problems } from './problems.js';
import { type Fields, field, listOf, mappingOf, type Setting, scalarText, settingOf } from './setting.js';

export const NO_FIELDS: Fields = new Map();

/**
 * Reads settings as the types they should have. A value of another type is reported as a mistake, and treated as
 * absent.
 */
export class SettingReader {
  /** A large project has the same few keys thousands of times. */
  readonly #hints = new Map<string, string>();

  constructor(
    readonly problems: Problems,
    private readonly jinja: Context,
    /**
     * dbt renders dbt_project.yml before it knows that file's own variables, so there `var()` uses its default instead
     * of them.
     */
    private readonly projectFileJinja = jinja,
  ) {}

  /** Throws a `JinjaError` that names the place. */
  render(setting: Setting): Setting {
    if (!holdsJinja(setting)) return setting;
    const renderWith = (jinja: Context): Setting => renderSetting(setting, (text) => renderText(text, jinja));
    if (basename(setting.place.file) !== PROJECT_FILE) return renderWith(this.jinja);
    try {
      return renderWith(this.projectFileJinja);
    } catch {
      return renderWith(this.jinja);
    }
  }

  /** For a setting that a run can do without: Jinja that can't be rendered gives a notice. */
  renderIfPossible(setting: Setting | undefined, key: string): Setting | undefined {
    return this.#tryRender(setting, (at, cause) => this.problems.notice(at.place, `'${key}' is ignored: ${cause}`));
  }

  renderOrRefuse(setting: Setting | undefined): Setting | undefined {
    return this.#tryRender(setting, (at, cause) => this.problems.mistake(at.place, cause));
  }

  #tryRender(setting: Setting | undefined, report: (at: Setting, cause: string) => void): Setting | undefined {
    try {
      return setting && this.render(setting);
    } catch (error) {
      if (!(error instanceof JinjaError)) throw error;
      report(setting!, error.reason);
      return undefined;
    }
  }

  text(setting: Setting | undefined, key: string): string | undefined {
    const read = (given: Setting): string | undefined =>
      scalarText(given) ?? (given.value instanceof NumberArgument ? given.value.text : undefined);
    return this.#expect(setting, read, `'${key}' must be text.`);
  }

  /** One text, or a list of them. */
  texts(setting: Setting | undefined, key: string): string[] {
    return (setting?.items ?? [setting]).flatMap((item) => this.text(item, key) ?? []);
  }

  /** `env_var()` gives text, so the words count too. */
  flag(setting: Setting | undefined, key: string): boolean | undefined {
    const read = ({ value }: Setting): boolean | undefined => {
      if (typeof value === 'string' && /^(?:true|false)$/i.test(value)) return value.toLowerCase() === 'true';
      return typeof value === 'boolean' ? value : undefined;
    };
    return this.#expect(setting, read, `'${key}' must be true or false.`);
  }

  list(owner: Setting | undefined, key: string): readonly Setting[] {
    const complaint = `'${key}' must be a list. Start each entry with "- ".`;
    return this.#expect(field(owner, key), ({ items }) => items, complaint) ?? [];
  }

  mapping(setting: Setting | undefined, key: string): Fields {
    return this.#expect(setting, ({ fields }) => fields, `'${key}' must be a mapping of keys to values.`) ?? NO_FIELDS;
  }

  /** The entries of a list that have a name, as each must. */
  named(owner: Setting | undefined, key: string, nameKey = 'name'): { name: string; entry: Setting }[] {
    return this.list(owner, key).flatMap((entry) => {
      const given = field(entry, nameKey);
      if (!given)
        this.problems.mistake(entry.place, `each entry of '${key}' needs a '${nameKey}'. Write "- ${nameKey}: …".`);
      const name = this.text(this.renderOrRefuse(given), nameKey);
      return name === undefined ? [] : [{ name, entry }];
    });
  }

  /** Unknown keys are ignored, but one that is close to a meaningful key gets a notice as a likely typo. */
  noticeTypos(fields: Fields | undefined, meaningful: readonly string[], harmless: readonly string[] = []): void {
    for (const [key, { place }] of fields ?? []) {
      if (meaningful.includes(key) || harmless.includes(key)) continue;
      const asked = `${key} ${meaningful}`;
      const hint = this.#hints.get(asked) ?? didYouMean(key, meaningful);
      this.#hints.set(asked, hint);
      if (hint) this.problems.notice(place, `'${key}' is ignored.${hint}`);
    }
  }

  #expect<T>(setting: Setting | undefined, read: (given: Setting) => T | undefined, complaint: string): T | undefined {
    if (setting === undefined || setting.value === null) return undefined;
    const value = read(setting);
    if (value === undefined) this.problems.mistake(setting.place, complaint);
    return value;
  }
}

function holdsJinja({ value, items, fields }: Setting): boolean {
  return typeof value === 'string' ? hasJinja(value) : (items ?? [...(fields?.values() ?? [])]).some(holdsJinja);
}

/** Renders every string in a setting. A `JinjaError` names the place. */
export function renderSetting(setting: Setting, render: (text: string) => Argument): Setting {
  const { value, place, items, fields } = setting;
  const renderPart = (part: Setting): Setting => renderSetting(part, render);
  if (items) return listOf(items.map(renderPart), place);
  if (fields) return mappingOf(new Map([...fields].map(([key, part]) => [key, renderPart(part)])), place);
  if (typeof value !== 'string') return setting;
  const rendered = limited(() => {
    moveTo(place);
    return render(value);
  });
  return rendered === value ? setting : settingOf(rendered, place);
}
