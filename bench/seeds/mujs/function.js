function add(a, b) { return a + b; }
var sum = add(1, 2.5);
