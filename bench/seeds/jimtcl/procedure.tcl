proc total {items} {
  set sum 0
  foreach item $items { incr sum [expr {$item * 2}] }
  return $sum
}
puts [format "%s: %d" [string toupper sum] [total [list 1 2 3]]]
