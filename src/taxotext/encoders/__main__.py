"""`python -m taxotext.encoders [english] [multilingual]` fetches encoders, by default the first.

It succeeds even if it cannot.
"""

import sys

from taxotext.encoders.export import can_export
from taxotext.encoders.pinned import TUNABLE
from taxotext.encoders.sources import open_encoder, weights_folder
from taxotext.errors import InputError

if __name__ == "__main__":
    for name in sys.argv[1:] or ["english"]:
        try:
            encoder = open_encoder(name)
            print(f"The encoder {encoder.name} is ready, also for use offline.")
            if can_export() and encoder.name in TUNABLE:
                weights_folder(name, encoder)
                print("So are its weights for fine-tuning.")
        except InputError as error:
            print(f"{error}\nUntil it is here, taxotext trains on words alone.")
