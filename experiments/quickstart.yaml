# For which time steps, radio ranges and spacing weights does a team of five settle?
model: swarm
replicates: 100
parameters:
  dt: {min: 0.03, max: 1, num: 14, scale: log}
  comm_range: {min: 2, max: 14, step: 1}
  w_spacing: [1, 2, 4]
