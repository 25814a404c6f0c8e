# When does a larger comm_range make a team less stable? Each neighbour adds a consensus term.
replicates: 20
parameters:
  agents: 24
  w_spacing: 0
  w_consensus: [0, 0.1, 0.3]
  spacing: 4
  start_radius: 16
  ttl: 1
  tolerance: 0.1
  comm_range: {min: 1, max: 14, step: 1}
  dt: {min: 0.1, max: 1, step: 0.1}
