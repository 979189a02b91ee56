function total(items) {
  var sum = 0;
  for (var i = 0; i < items.length; i++) sum += items[i];
  return sum;
}
"sum: ".toUpperCase() + total([1, 2, 3]);
