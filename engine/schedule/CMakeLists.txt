cerebro_add_part(schedule
  SOURCES dominator_counts.cc frontier_weights.cc pareto_sorter.cc
          potential_table.cc power_schedule.cc scheduler.cc stride_scheduler.cc
  DEPS model)
