nodeType: Catalog/Product
name: Balloon whisk
content:
  department: Catalog/Departments/Utensils
  price: 8.9
