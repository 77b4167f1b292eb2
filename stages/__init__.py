import gc

gc.disable()  # a third of the time to import torch and Lightning; `run_stage` turns it on again
