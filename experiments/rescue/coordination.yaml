# What is sharing out the targets worth? Add map= and scenario= to ask it of a real city.
model: rescue
replicates: 100
parameters:
  coordination: [none, penalty, claims]
