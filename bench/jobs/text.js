// Long quoted text in several scripts, with quotes, commas and line breaks in it.
const WORDS = [
  'příliš',
  'žluťoučký',
  'größe',
  'café,',
  'данные',
  'проверка',
  '検証する',
  'データ',
  'δοκιμή',
  '""quoted""',
  'plain',
  'words',
  'end.\n',
];

export default {
  rows: 400_000,
  columns: { id: 'bigint', title: 'varchar', body: 'varchar' },
  tests: [
    ['title_not_null', 'title', 'where title is null'],
    ['body_length', 'body', 'where length(body) not between 50 and 2000'],
    ['body_has_no_tag', 'body', "where regexp_matches(body, '<[a-z]+>')"],
    ['body_is_not_garbled', 'body', "where body like '%Ã©%'"],
  ],
  record(row, plant, random) {
    const words = (count) => Array.from({ length: count }, () => WORDS[Math.floor(random() * WORDS.length)]).join(' ');
    const title = plant('title_not_null') ? '' : `"${words(4)}"`;
    const start = plant('body_length') ? words(1) : words(20 + Math.floor(random() * 60));
    return `${row},${title},"${start}${plant('body_has_no_tag') ? ' <b>' : ''}${plant('body_is_not_garbled') ? ' cafÃ©' : ''}"`;
  },
};
