# With no driving, thinking or charging, the AGVs are the servers of an M/M/c queue.
# Erlang C gives a mean wait of 0.6687 service times for 10 servers at load 9.
model: warehouse
replicates: 20
parameters:
  agents: 10
  stations: 10
  order_rate: 9
  pick_time: 1
  service: exponential
  traffic: free
  speed: inf
  lift_time: 0
  belief_time: 0
  deliberation_time: 0
  message_delay: 0
  delay_per_metre: 0
  comm_range: inf
  battery_range: inf
  standby_time: inf
  demand: in_turn # so that no order waits for its shelf
  shelves: 200
