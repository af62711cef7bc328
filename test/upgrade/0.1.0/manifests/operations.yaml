apiVersion: meshops.dev/v1
kind: Operation
metadata:
  name: modern-books
spec:
  type: Extraction
  source: { connection: shop, table: Book }
  target: { connection: lake, table: ModernBook }
  resetMode: Replace
  config:
    FilterExpression: "FBV~PublicationYear~GE~${minYear}"
    GUIDTemplate: "book-{~D:Record.IDBook~}"
    Projection:
      Title: "{~D:Record.Title~}"
      Genre: "{~D:Record.Genre~}"
      PublicationYear: "{~D:Record.PublicationYear~}"
      Price: "{~D:Record.Price~}"
---
apiVersion: meshops.dev/v1
kind: Operation
metadata:
  name: books-by-genre
spec:
  type: Aggregation
  source: { connection: lake, table: ModernBook }
  target: { connection: lake, table: BooksByGenre }
  dependsOn: [modern-books]
  config:
    GUIDTemplate: "genre-{~D:Record.Genre~}"
    GroupBy: [Genre]
    Aggregates:
      - { Source: "*", Function: Count, As: Books }
---
apiVersion: meshops.dev/v1
kind: Operation
metadata:
  name: editions
spec:
  type: Unnest
  source: { connection: shop, table: Book }
  target: { connection: lake, table: Edition }
  config:
    GUIDTemplate: "edition-{~D:Record.IDBook~}-{~D:Record.Element.Format~}"
    ArrayPath: Editions
    ParentCarry:
      Title: "{~D:Record.Title~}"
    ElementProjection:
      Format: "{~D:Element.Format~}"
      Pages: "{~D:Element.Pages~}"
---
apiVersion: meshops.dev/v1
kind: Operation
metadata:
  name: authors
spec:
  type: PassthroughClone
  source: { connection: shop, table: Author }
  target: { connection: lake, table: AuthorCopy }
  schedule: "0 6 1 1 *"
  config:
    GUIDTemplate: "author-{~D:Record.IDAuthor~}"
---
apiVersion: meshops.dev/v1
kind: Operation
metadata:
  name: prices-by-genre
spec:
  type: SQLAggregate
  source: { connection: shop, table: Book }
  target: { connection: lake, table: PriceByGenre }
  config:
    GUIDTemplate: "price-{~D:Record.Genre~}"
    GroupBy: [Genre]
    Aggregates:
      - { Source: Price, Function: Min, As: Cheapest }
      - { Source: Price, Function: Max, As: Dearest }
---
apiVersion: meshops.dev/v1
kind: Operation
metadata:
  name: books-by-century
spec:
  type: Histogram
  source: { connection: shop, table: Book }
  target: { connection: lake, table: BooksByCentury }
  config:
    GUIDTemplate: "years-{~D:Record.Years~}"
    BucketColumn: PublicationYear
    BucketKind: NumericRange
    BucketSize: 100
    BucketAs: Years
    Aggregates:
      - { Source: "*", Function: Count, As: Books }
---
apiVersion: meshops.dev/v1
kind: Operation
metadata:
  name: latest-books
spec:
  type: Intersection
  source: { connection: shop, table: Author }
  target: { connection: lake, table: LatestBook }
  config:
    GUIDTemplate: "latest-{~D:Source.IDAuthor~}"
    RelatedEntity: Book
    JoinOn: { SourceField: IDAuthor, RelatedField: IDAuthor }
    OrderBy: [{ Field: PublicationYear, Direction: DESC }]
    Limit: 1
    Projection:
      AuthorName: "{~D:Source.Name~}"
      Title: "{~D:Related.Title~}"
---
apiVersion: meshops.dev/v1
kind: Operation
metadata:
  name: catalogue
spec:
  type: SQLJoin
  source: { connection: shop, table: Book }
  target: { connection: lake, table: Catalogue }
  config:
    GUIDTemplate: "entry-{~D:Record.BookNumber~}"
    RelatedEntity: Author
    JoinOn: { SourceField: IDAuthor, RelatedField: IDAuthor }
    OrderBy: IDBook
    Projection:
      BookNumber: "{~D:Record.IDBook~}"
      Title: "{~D:Record.Title~}"
      AuthorName: "{~D:Related.Name~}"
