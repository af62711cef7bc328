-- `meshops dev` runs this on the scratch database of the Connection of the same name.
INSERT INTO Book (GUIDBook, Code, Title, PublicationYear, InPrint) VALUES
  ('book-1', '0001', 'Emma', 1815, 'Yes'),
  ('book-2', '0002', 'Der Process', 1925, 'Yes'),
  ('book-3', '0003', 'Válka s mloky', 1936, 'No');
