nodeType: Catalog/Product
name: Stovetop kettle
content:
  department: Catalog/Departments/Cookware
  price: 34.5
