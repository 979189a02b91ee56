SELECT 1 + 2, length('abc');
