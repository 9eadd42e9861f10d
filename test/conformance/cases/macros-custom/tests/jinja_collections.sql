{{ config(store_failures=true) }}
{% set people = [{'name': 'bo', 'age': 30}, {'name': 'Al', 'age': 41}, {'name': 'cy', 'age': 30}] %}
{% set seen = {'b': 1} %}
{% do seen.update({'a': 2}) %}
{% do seen.setdefault('c', []).append(3) %}
{% set stack = [3, 1, 2] %}
{% do stack.extend([1]) %}
{% set popped = stack.pop(0) %}
{% set first, second = 'x', 'y' %}
{{ shown(
  seen=seen, keys=seen.keys() | list, stack=stack, popped=popped, pair=(first, second), single=(1,), unique=stack | unique | list,
  sorted=people | sort(attribute='name') | map(attribute='name') | join(','), oldest=(people | max(attribute='age')).name,
  chosen=people | selectattr('age', 'lt', 40) | map(attribute='name') | map('upper') | list,
  groups=people | groupby('age') | map('first') | list, batches=range(5) | batch(2) | list, zipped=zip([1, 2], 'ab') | list,
  kinds=[seen is mapping, 'a' is iterable, 1 is number, stack is sequence, none is none, 4 is divisibleby 2]
) }}
