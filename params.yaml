# The `cpu` profile. docs/parameters.md explains every key; profiles/ holds what the others change.
profile: cpu

compute:  # where the work runs; no stage depends on these
  workers: 0
  scheduler: null
  device: auto
  weights: null

train_iris:
  seed: 0
  precision: auto
  threads: 1
  devices: 1
  checkpoint: null
  heads: null
  epochs: 36
  cache_frames: 20000
  embed_codes: true
  agent:
    tokenizer: {stem: 7, channels: [32, 96], encoder_blocks: 1, decoder_blocks: 1, attention_at: [], groups: 1, codes: 512, code_dim: 8}
    world_model: {context: 2, layers: 3, width: 96, heads: 4, dropout: 0.0}
    actor_critic: {stem: 7, channels: [16, 16], memory: 128, recurrent: false}
  collection: {epochs: 36, envs: 32, steps: 88, epsilon: 0.01}
  evaluation: {every: 6, episodes: 16, temperature: 1.0}
  tokenizer: {start: 6, stop: 10, updates: 750, batch: 48, optimizer: muon, learning_rate: 0.012, final_rate: 0.02}
  tokenizer_loss: {commitment: 0.25, absolute: 0.0, squared: 10.0, focus: 8.0, perceptual: 0.0, revive_after: 50}
  world_model: {start: 10, stop: 36, updates: 210, batch: 48, optimizer: muon, learning_rate: 0.008, final_rate: 0.1}
  world_model_loss: {reward_threshold: 0.5, reward_weight: 2.0, rewarded_share: 0.1, first_frame: false, weight_decay: 0.1}
  actor_critic: {start: 16, stop: 36, updates: 70, batch: 128, optimizer: muon, learning_rate: 0.005, final_rate: 0.2}
  imagination: {burn_in: 0, rewarded_share: 0.4, horizon: 3, gamma: 0.8, lambda_: 0.8, entropy: 0.04, sample_rewards: false}

train_tokenizer:  # how the shipped tokenizer was made
  retrain: false
  seed: 0
  precision: bf16
  compiled: true
  episodes: 600
  unseen_episodes: 40
  updates: 119000
  measure_every: 1000
  tokenizer: {stem: 1, channels: [64, 64, 64, 64, 64], encoder_blocks: 2, decoder_blocks: 3, attention_at: [8, 16], groups: 32, codes: 512, code_dim: 512}
  optimization: {batch: 64, optimizer: adam, learning_rate: 0.0001, final_rate: 1.0}
  loss: {commitment: 1.0, absolute: 1.0, squared: 0.0, perceptual: 1.0, revive_after: 0}

collect: {published: false, seed: 0, episodes: 200, episodes_per_shard: 10, max_steps: 10000, temperature: 1.0}

models:
  judged: published
  studied:
    published: {source: published, readings: [decoder_input, encoder]}
    small: {source: agent}
    patches: {source: patches}
    scrambled: {source: scrambled}

gradcam: {target: dot, layer: null}

embed:
  seed: 0
  threshold: 0.5
  min_area: 49
  crop_size: 112
  precision: auto
  crops: 40000
  counted: nonzero
  weights: {name: timm/resnet50.tv_in1k, sha256: 5d061a3c593d795bfe682d9b152bafbcf550579873492def3515b46db1189888}

analyze: {seed: 0, baseline: crops, resamples: 400, null_draws: 40, null_crops: 60000, maps_per_code: 20}

ground: {seed: 0, min_support: 30, frames: 100, decoded_frames: 10000, baseline_frames: 3000, tile_codes: 512, swaps_per_code: 2}

sweep:
  seed: 0
  frames: 120
  crops: 1000
  crop_size: 64
  targets: [sum, distance, log_probability, decoder]
  input_targets: [absolute_error, squared_error, sum]
  layers: [16, 4]
  thresholds: [0.3, 0.7]
  min_areas: [16, 196]

train_controls:
  seeds: 3
  precision: auto
  frames: 10000
  updates: 600
  tokenizer: {stem: 4, channels: [32, 64, 64], encoder_blocks: 1, decoder_blocks: 1, attention_at: [], groups: 1, codes: 512, code_dim: 16}
  optimization: {batch: 32, optimizer: muon, learning_rate: 0.008, final_rate: 0.02}
  loss: {commitment: 0.25, absolute: 0.0, squared: 10.0, perceptual: 0.0, revive_after: 50}
  alignment: 1.0
  unseen: [sand, path, cow, zombie]

controls: {frames: 10000}

train_cer:
  learning:
    hidden: [32, 8]
    leak: 0.0
    learning_rate: 0.01
    gamma: 0.99
    discount_terminal: false
    capacity: 65536
    batch: 4096
    updates: 1
    length: 1.0
    alpha: 0.6
    beta: 0.4
    delta: 0.99
    psi: 10
    contrast: recent
    moves: euclidean
    targets: monte_carlo
    initial_weights: pytorch
    warm_up: false
    minibatch: null
    timeout: null
    epsilon_decay: null
  readings:
    literal: {first_seed: 10000, seeds: 2000, algorithms: [dqn, per, cer_nocontrast, cer]}
    noise_distance: {first_seed: 10000, seeds: 2000, algorithms: [dqn, cer], changes: {moves: noise}}
    td: {first_seed: 10000, seeds: 500, algorithms: [dqn, cer], changes: {targets: one_step}}
    discounted: {first_seed: 10000, seeds: 100, algorithms: [dqn, cer], changes: {discount_terminal: true}}
    more_updates: {first_seed: 10000, seeds: 100, algorithms: [dqn, cer], changes: {updates: 4}}
    random_contrast: {first_seed: 10000, seeds: 100, algorithms: [dqn, cer], changes: {contrast: random}}
    waypoints_only: {first_seed: 10000, seeds: 100, algorithms: [dqn, cer], changes: {moves: waypoints}}
    glorot: {first_seed: 10000, seeds: 100, algorithms: [dqn, cer], changes: {initial_weights: glorot}}
    warm_up: {first_seed: 10000, seeds: 100, algorithms: [dqn, cer], changes: {warm_up: true}}
    minibatches: {first_seed: 10000, seeds: 100, algorithms: [dqn, cer], experiments: [exp1, exp2], changes: {minibatch: 32}}
    # The paper's first try at Experiment 3, with Experiment 1's timeout, decay and 1,000 episodes.
    short_timeout: {first_seed: 10000, seeds: 200, algorithms: [dqn, per, cer_nocontrast, cer], experiments: [exp3], changes: {timeout: 100, epsilon_decay: 0.995, length: 0.2}}
    # Picked from a search on seeds 5000 to 5029, and confirmed here on others (docs/replay-study.md).
    leaky: {exploratory: true, first_seed: 1000, seeds: 100, algorithms: [dqn, cer], changes: {leak: 0.1}}
    leaky_waypoints: {exploratory: true, first_seed: 1000, seeds: 100, algorithms: [dqn, cer], changes: {leak: 0.1, moves: waypoints}}
    best_chance: {exploratory: true, first_seed: 1000, seeds: 200, algorithms: [dqn, cer], changes: {leak: 0.1, moves: waypoints, discount_terminal: true}}
  experiments:
    exp1: {grid: {size: 8, only_w1: 10, timeout: 100}, epsilon_decay: 0.995, episodes: 1000}
    exp2: {grid: {size: 8, only_w1: 2, only_w2: 2, both: 10, timeout: 160}, epsilon_decay: 0.995, episodes: 1000}
    exp3: {grid: {size: 12, only_w1: 10, timeout: 240}, epsilon_decay: 0.999, episodes: 5000}
    exp4: {grid: {size: 8, only_w1: -1, only_w2: -1, both: 10, timeout: 160}, epsilon_decay: 0.999, episodes: 5000}

plot: {dpi: 130}
