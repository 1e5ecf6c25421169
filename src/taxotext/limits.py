"""Sizes past which input is refused. `docs/your-data.md` states them for users."""

MAX_DOCUMENT_CHARACTERS = 50_000_000
MAX_DEPTH = 100
MAX_NESTING = 250  # of JSON
MAX_COLUMNS = 100_000
MAX_UNPACKED_RATIO = 100  # of a workbook that unpacks to more than 100 MB
MAX_CATEGORIES = 2_000_000
# A child's column has to fit in the 16 bits that a model stores for each weight.
MAX_CHILDREN = 65_536
MAX_FEATURE_ID = 2**28 - 1
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
# Of one request to the server. `docs/serving.md` states them.
MAX_REQUEST_BYTES, MAX_REQUEST_TEXTS, MAX_REQUEST_GUESSES = 4_000_000, 1000, 100
