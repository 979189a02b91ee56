#error \
    "Cerebro leaves out FuzzTest's FlatBuffers domain; build the table with Map"
