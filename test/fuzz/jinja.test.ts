import fc from 'fast-check';
import { expect, it } from 'vitest';
import { filterNames } from '../../src/jinja/builtins/filters.js';
import { JinjaError } from '../../src/jinja/jinja-error.js';
import { findDefinitions, parametersOf } from '../../src/jinja/template.js';
import { rendered } from '../jinja/rendering.js';

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
const words = (list) => fc.constantFrom(...list.split(/\s+/));
const leaf = words(
  `0 1 -3 2.5 1e999 99999999999999999999 none true x '' 'a,b' '😀' '%s%5.1f' '{0:>{1}}' '(a|[b-d])*?\\1' '%Y-%j' [] [1,'a'] [[1,2]]
  () (1,2) {} {'a':none} set([1]) range(3) range datetime.date(2024,2,29) datetime.datetime.max datetime.timedelta(1) pytz.utc`,
);
const operator = words('+ - * / // % ** ~ == < in and or');
const method = words(
  `format split rsplit strip replace find count center zfill join translate maketrans partition index insert pop sort update get
  union strftime isoformat astimezone localize`,
);
const callee = words(
  `range dict cycler re.sub re.split re.findall re.match datetime.date datetime.timedelta datetime.datetime.strptime
  datetime.datetime.fromtimestamp datetime.date.fromordinal pytz.timezone itertools.islice itertools.product itertools.tee`,
);

const { expression } = fc.letrec((tie) => {
  const args = fc.array(tie('expression'), { maxLength: 3 });
  return {
    expression: fc.oneof(
      { maxDepth: 2, depthSize: 'small' },
      leaf,
      fc.tuple(tie('expression'), operator, tie('expression')).map((parts) => `(${parts.join(' ')})`),
      fc
        .tuple(tie('expression'), fc.constantFrom(...filterNames()), args)
        .map(([a, name, rest]) => `(${a}|${name}(${rest}))`),
      fc.tuple(tie('expression'), method, args).map(([a, name, rest]) => `(${a}).${name}(${rest})`),
      fc.tuple(tie('expression'), args).map(([a, bounds]) => `(${a})[${bounds.join(':')}]`),
      fc.tuple(callee, args).map(([name, rest]) => `${name}(${rest})`),
    ),
  };
});
const syntax = words(
  `{{ }} {% %} {%- -%} {# #} ( ) [ ] { } , : . | = ' " is not if else elif endif for in endfor set endset macro endmacro call
  endcall filter with endwith raw endraw do break recursive`,
);
const tag = fc
  .array(fc.oneof(syntax, syntax, leaf, operator), { maxLength: 6 })
  .map((tokens) => `{% ${tokens.join(' ')} %}`);
const soup = fc.array(fc.oneof(tag, syntax, fc.string({ unit: 'binary', maxLength: 3 })), { maxLength: 5 });

it('meets any template with text or an error that has a place', { timeout: (seconds + 120) * 1000 }, () => {
  const template = fc.oneof(
    expression.map((each) => `{{ ${each} }}`),
    soup.map((parts) => `{{ 1 }}${parts.join(' ')}`),
  );
  const survives = fc.property(template, (source) => {
    try {
      expect(rendered(source)).not.toMatch(/undefined|\[object/);
      findDefinitions(source, 'q.sql').forEach(parametersOf);
    } catch (error) {
      if (!(error instanceof JinjaError)) throw error;
      expect(error.message).toMatch(/^q\.sql:\d+: /);
    }
  });
  const deadline = Date.now() + seconds * 1000;
  let seed = 0;
  do fc.assert(survives, { seed: seed++, numRuns: 4000 });
  while (Date.now() < deadline);
});
