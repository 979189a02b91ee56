cerebro_add_part(fleet
  SOURCES aiming.cc detection.cc finding_policy.cc fleet.cc fleet_log.cc member.cc
          member_mirror.cc program_check.cc seed_exchange.cc set_up.cc
  DEPS baseline modes run_dir tree)
