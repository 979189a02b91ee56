<!DOCTYPE a [<!ELEMENT a (#PCDATA)>]>
<a>text</a>
