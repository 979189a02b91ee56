<?xml version="1.0"?>
<list kind="a"><item id="1">one &amp; two</item><!-- c --><item/></list>
