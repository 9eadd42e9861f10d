const { scenario } = require('./scenario.cjs');

test('the library works under Jest', () => scenario(/^warn/), 300_000);
