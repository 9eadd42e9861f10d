{{ config(store_failures=true) }}
{{ shown(
  divide=7 / 2, whole=6 / 3, floor=-7 // 2, remainder=-7 % 3, power=2 ** 70, long=9007199254740993 + 2, tenth=0.1 + 0.2,
  small=0.00001, half_even=2.5 | round, up=2.11 | round(1, 'ceil'), parsed='12.9' | int, unparsed='x' | int(-1),
  truth=true + true, chain=1 < 2 < 2, padded='%05.1f' | format(3.14159), grouped='{:,}'.format(1234567), total=[1, 2.5] | sum
) }}
