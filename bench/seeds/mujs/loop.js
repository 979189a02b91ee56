var list = [1, 2, 3], item = {name: "x"};
for (var i = 0; i < list.length; i++) {
  if (list[i] > 1) item.name += i;
}
