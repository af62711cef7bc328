-- `meshops dev` runs this on the scratch database of the Connection of the same name. Prices and editions are made up.
INSERT INTO Author (IDAuthor, GUIDAuthor, Name, Country) VALUES
  (1, 'author-1', 'Jane Austen', 'GB'),
  (2, 'author-2', 'Franz Kafka', 'CZ'),
  (3, 'author-3', '夏目 漱石', 'JP'),
  (4, 'author-4', 'H. G. Wells', 'GB'),
  (5, 'author-5', 'Karel Čapek', 'CZ');

INSERT INTO Book (IDBook, GUIDBook, Title, IDAuthor, Genre, PublicationYear, Price, Editions) VALUES
  (1, 'book-1', 'Pride and Prejudice', 1, 'Romance', 1813, 8.99, '[{"Format":"hardback","Pages":432},{"Format":"paperback","Pages":480}]'),
  (2, 'book-2', 'Emma', 1, 'Romance', 1815, 7.5, '[{"Format":"paperback","Pages":512}]'),
  (3, 'book-3', 'Die Verwandlung', 2, 'Fiction', 1915, 4.25, '[{"Format":"paperback","Pages":80}]'),
  (4, 'book-4', 'Der Process', 2, 'Fiction', 1925, 9.5, '[{"Format":"hardback","Pages":272},{"Format":"paperback","Pages":304}]'),
  (5, 'book-5', '吾輩は猫である', 3, 'Satire', 1905, NULL, '[{"Format":"paperback","Pages":544}]'),
  (6, 'book-6', 'こころ', 3, 'Fiction', 1914, 6.75, '[{"Format":"paperback","Pages":384}]'),
  (7, 'book-7', 'The Time Machine', 4, 'Science fiction', 1895, 5.99, '[{"Format":"hardback","Pages":128}]'),
  (8, 'book-8', 'The First Men in the Moon', 4, 'Science fiction', 1901, 6.5, '[{"Format":"paperback","Pages":256}]'),
  (9, 'book-9', 'R.U.R.', 5, 'Science fiction', 1920, 5.25, '[{"Format":"paperback","Pages":112}]'),
  (10, 'book-10', 'Válka s mloky', 5, 'Satire', 1936, 10.5, '[{"Format":"hardback","Pages":320},{"Format":"paperback","Pages":348}]');

INSERT INTO Store (IDStore, GUIDStore, Name, CityName) VALUES
  (1, 'store-1', 'Old Town', 'Praha'),
  (2, 'store-2', 'Riverside', 'Praha'),
  (3, 'store-3', 'Station', '東京'),
  (4, 'store-4', 'Harbour', 'Malmö');
