# Every stage for real, tiny. Its claims read "not tested".
profile: smoke
compute: {workers: 1}  # starting a worker would take longer than its work
train_iris:
  epochs: 3
  agent:
    tokenizer: {channels: [16, 32], codes: 64}
    world_model: {layers: 1, width: 32}
    actor_critic: {memory: 32}
  collection: {epochs: 3, envs: 4, steps: 40}
  evaluation: {every: 3, episodes: 2}
  tokenizer: {start: 0, stop: 2, updates: 40, batch: 16}
  tokenizer_loss: {revive_after: 10}
  world_model: {start: 1, stop: 3, updates: 10, batch: 8}
  actor_critic: {start: 2, stop: 3, updates: 5, batch: 8}
collect: {episodes: 6, episodes_per_shard: 2, max_steps: 30}
models:
  judged: small
  studied: {published: null, small: {readings: [decoder_input, encoder]}, scrambled: null}
embed: {crop_size: 32, crops: 500}
analyze: {resamples: 40, null_draws: 10, maps_per_code: 4}
ground: {min_support: 5, frames: 24, tile_codes: 32, swaps_per_code: 2}
sweep: {frames: 24, crops: 100, crop_size: 32, targets: [decoder], input_targets: [squared_error], layers: [4], thresholds: [0.7], min_areas: []}
train_controls:
  seeds: 1
  updates: 20
  tokenizer: {channels: [16, 32, 32], codes: 64}
  optimization: {batch: 16}
  loss: {revive_after: 10}
train_cer:
  readings:
    literal: {first_seed: 0, seeds: 4}
    noise_distance: {first_seed: 0, seeds: 4}
    td: {first_seed: 0, seeds: 2}
    discounted: {first_seed: 0, seeds: 2}
    more_updates: {first_seed: 0, seeds: 2}
    random_contrast: {first_seed: 0, seeds: 2}
    waypoints_only: {first_seed: 0, seeds: 2}
    glorot: {first_seed: 0, seeds: 2}
    warm_up: {first_seed: 0, seeds: 2}
    minibatches: {first_seed: 0, seeds: 2}
    short_timeout: {first_seed: 0, seeds: 2}
    leaky: {seeds: 2}
    leaky_waypoints: {seeds: 2}
    best_chance: {seeds: 2}
  experiments:
    exp1: {epsilon_decay: 0.97, episodes: 150}
    exp2: {epsilon_decay: 0.97, episodes: 150}
    exp3: {epsilon_decay: 0.98, episodes: 200}
    exp4: {epsilon_decay: 0.98, episodes: 200}
plot: {dpi: 70}
