public record Product(string Department, decimal Price);
