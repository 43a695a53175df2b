nodeType: Catalog/Product
name: Cast-iron skillet
content:
  department: Catalog/Departments/Cookware
  price: 49
