"""`python -m taxotext.encoders [english] [multilingual]` fetches encoders, by default the first.

It succeeds even if it cannot.
"""

import sys

from taxotext.encoders.sources import open_encoder
from taxotext.errors import InputError

if __name__ == "__main__":
    for name in sys.argv[1:] or ["english"]:
        try:
            print(f"The encoder {open_encoder(name).name} is ready, also for use offline.")
        except InputError as error:
            print(f"{error}\nUntil it is here, taxotext trains on words alone.")
