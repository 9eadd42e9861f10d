create table prices (
  item_no varchar(12) primary key,
  category text not null,
  description text,
  price numeric(9, 2) not null,
  valid_from date not null,
  valid_to date,
  loaded_at timestamptz not null default now()
);
