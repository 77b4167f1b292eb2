# Both papers' sizes, with IRIS's architecture and schedule unmodified. Training it needs a GPU.
profile: paper
train_iris:
  threads: 0
  epochs: 600
  cache_frames: 100000
  embed_codes: false
  agent:
    tokenizer: {stem: 1, channels: [64, 64, 64, 64, 64], encoder_blocks: 2, decoder_blocks: 3, attention_at: [8, 16], groups: 32, codes: 512, code_dim: 512}
    world_model: {context: 20, layers: 10, width: 256, heads: 4, dropout: 0.1}
    actor_critic: {stem: 1, channels: [32, 32, 64, 64], memory: 512, recurrent: true}
  collection: {epochs: 500, envs: 1, steps: 200, epsilon: 0.01}
  evaluation: {every: 5, episodes: 16, temperature: 0.5}
  tokenizer: {start: 5, stop: 600, updates: 200, batch: 256, optimizer: adam, learning_rate: 0.0001, final_rate: 1.0}
  tokenizer_loss: {commitment: 1.0, absolute: 1.0, squared: 0.0, focus: 0.0, perceptual: 1.0, revive_after: 0}
  world_model: {start: 25, stop: 600, updates: 200, batch: 64, optimizer: adam, learning_rate: 0.0001, final_rate: 1.0}
  world_model_loss: {reward_threshold: 0.0, reward_weight: 1.0, rewarded_share: 0.0, first_frame: true, weight_decay: 0.01}
  actor_critic: {start: 50, stop: 600, updates: 200, batch: 64, optimizer: adam, learning_rate: 0.0001, final_rate: 1.0}
  imagination: {burn_in: 20, rewarded_share: 0.0, horizon: 20, gamma: 0.995, lambda_: 0.95, entropy: 0.001, sample_rewards: true}
collect: {episodes: 714}
models:
  studied: {published: {source: agent}, small: null}
embed: {crop_size: 224, precision: fp32, crops: null}
analyze: {null_crops: 100000}
ground: {frames: 2000, decoded_frames: 60000, baseline_frames: 40000, swaps_per_code: 8}
sweep: {frames: 4000, crops: 40000, crop_size: 224, layers: null}
train_controls: {seeds: 5, frames: 60000, updates: 20000}
controls: {frames: 40000}
train_cer:
  readings:
    noise_distance: {algorithms: [dqn, per, cer_nocontrast, cer]}
    discounted: {seeds: 400, algorithms: [dqn, per, cer_nocontrast, cer]}
    more_updates: {seeds: 400, algorithms: [dqn, per, cer_nocontrast, cer]}
    random_contrast: {seeds: 400, algorithms: [dqn, per, cer_nocontrast, cer]}
    waypoints_only: {seeds: 400, algorithms: [dqn, per, cer_nocontrast, cer]}
    glorot: {seeds: 400, algorithms: [dqn, per, cer_nocontrast, cer]}
    warm_up: {seeds: 400, algorithms: [dqn, per, cer_nocontrast, cer]}
    minibatches: {seeds: 400, algorithms: [dqn, per, cer_nocontrast, cer]}
    leaky: {seeds: 400}
    leaky_waypoints: {seeds: 400}
    best_chance: {seeds: 400}
    half_length: {first_seed: 10000, seeds: 400, algorithms: [dqn, per, cer_nocontrast, cer], changes: {length: 0.5}}
    double_length: {first_seed: 10000, seeds: 400, algorithms: [dqn, per, cer_nocontrast, cer], changes: {length: 2.0}}
