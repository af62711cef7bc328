-- `meshops dev` runs this on the scratch database of the Connection of the same name. The sales are made up.
INSERT INTO Sale (GUIDSale, Receipt, Line, BookNumber, Copies) VALUES
  ('sale-1', 1001, 1, 2, 1),
  ('sale-2', 1001, 2, 9, 2),
  ('sale-3', 1002, 1, 6, 1),
  ('sale-4', 1003, 1, 10, 3);
