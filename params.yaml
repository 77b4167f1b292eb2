# The `cpu` profile. docs/parameters.md explains every key; profiles/ holds what the others change.
profile: cpu

compute:  # where the work runs; no stage depends on these
  workers: 0
  scheduler: null
  device: auto

train_iris:
  seed: 0
  precision: auto
  devices: 1
  checkpoint: null
  factory: null
  epochs: 36
  cache_frames: 20000
  agent:
    tokenizer: {stem: 4, channels: [32, 64, 128], encoder_blocks: 1, decoder_blocks: 1, attention_at: [], groups: 8, codes: 512, code_dim: 16}
    world_model: {context: 3, layers: 2, width: 128, heads: 4, dropout: 0.0}
    actor_critic: {stem: 2, channels: [16, 32, 32], memory: 128}
  collection: {epochs: 32, envs: 32, steps: 96, epsilon: 0.01}
  evaluation: {every: 6, episodes: 16, temperature: 1.0}
  tokenizer: {start: 3, stop: 12, updates: 600, batch: 32, learning_rate: 0.002, final_rate: 0.02}
  tokenizer_loss: {commitment: 0.25, absolute: 0.0, squared: 10.0, perceptual: 0.0, revive_after: 50}
  world_model: {start: 12, stop: 36, updates: 200, batch: 48, learning_rate: 0.002, final_rate: 0.1}
  world_model_loss: {reward_threshold: 0.5, reward_weight: 2.0, rewarded_share: 0.1, weight_decay: 0.05}
  actor_critic: {start: 16, stop: 36, updates: 50, batch: 128, learning_rate: 0.002, final_rate: 0.2}
  imagination: {burn_in: 0, horizon: 3, gamma: 0.8, lambda_: 0.8, entropy: 0.02, sample_rewards: false}
