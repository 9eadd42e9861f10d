{{ config(store_failures=true) }}
{% set block | trim | upper %}
  two words
{% endset %}
{{ shown(
  block=block, split=' a  b '.split(), limited='a.b.c'.split('.', 1), from_right='a.b.c'.rsplit('.', 1), title="o'hara ltd" | title,
  stripped='__x__'.strip('_'), reverse='abc'[::-1], tail='abcdef'[-2:], starts='stg_x'.startswith(('int_', 'stg_')), zeros='7'.zfill(3),
  repeated='ab' * 2, joined='-'.join(['a', 'b']), nothing=none ~ true, fallback='' | default('d', true), missing=nowhere | default('d'),
  inside='b' in 'abc', length='né' | length, adjacent='a' 'b', substituted=modules.re.sub('(\\w+)@', '\\1 at ', 'ada@example.org'),
  all_found=modules.re.findall('[0-9]+', 'a1b22'), json=tojson({'a': [1, none, true]}), from_json=fromjson('{"a": 1.0}')
) }}
