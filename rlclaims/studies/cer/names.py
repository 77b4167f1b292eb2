NAMES = {"dqn": "DQN", "per": "PER", "cer_nocontrast": "CER without contrast", "cer": "CER"}
